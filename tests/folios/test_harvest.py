import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from tdcore.errors import InputError
from tdcore.folios.cutting.crops import masked, piece
from tdcore.folios.harvest import harvest, harvest_corpus, harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.jobs import map_pages
from tdcore.folios.layout import Box, Layout, Page
from tests.support.harvest_mismatches import recovered
from tests.support.harvest_page import HEIGHT, LINES, PAGE, WIDTH, clean_cuts, page_of


def unreadable():
    raise InputError("The server is down.")


def test_a_bad_page_stops_no_other_in_any_process():
    layout = Layout(tuple(LINES))
    pages = [
        Page("empty.png", "A", bytes, lambda: layout),
        page_of(np.full((300, 200), 200, np.uint8), name="bare.png"),
        page_of(PAGE.pixels, layout),
        Page("far.png", "A", unreadable),
    ]
    with parallel_config(n_jobs=2):
        results = list(harvest(pages))
    assert [len(result.cuts) for result in results] == [0, 0, len(clean_cuts()), 0]
    skipped = [each for result in results for each in result.skipped]
    assert [each.file for each in skipped] == ["A/empty.png", "A/bare.png", "A/far.png"]
    assert skipped[-1].reason == "The server is down."
    assert results[1].unreadable == "blank"
    assert results[2].size == (WIDTH, HEIGHT)


def test_a_bare_photograph_is_read_and_a_typed_text_wins(data_folder):
    path = data_folder / "latin-pages/data/SBB_PK_Hdschr25"
    typed = discover_pages(path).pages[0]
    text = "\n".join(line.text for line in typed.read_layout().lines)
    bare = replace(typed, read_layout=None)
    read, pasted = harvest_page(bare), harvest_page(replace(bare, read_text=lambda: text))
    assert {cut.labelled_by for cut in read.cuts} == {"model"}
    assert {cut.labelled_by for cut in pasted.cuts} == {""}
    assert recovered(harvest_page(typed).cuts, pasted.cuts, np.eye(2, 3)) > 0.85


def counted_pages(count, reads):
    def reader(number):
        return lambda: reads.update([(number, threading.get_ident())]) or bytes([number])

    return [Page(str(number), "A", reader(number)) for number in range(count)]


def first_bytes(pages):
    return [page.read_image()[0] for page in pages]


def test_pages_are_read_once_by_the_caller_and_not_far_ahead():
    reads = Counter()
    with parallel_config("threading", n_jobs=2):
        for number, (page, result) in enumerate(map_pages(first_bytes, counted_pages(99, reads))):
            assert result == page.read_image()[0] == number
            assert len(reads) <= number + 32
    assert reads == Counter((number, threading.get_ident()) for number in range(99))


def test_raising_from_progress_cancels_the_rest():
    def cancel(fraction, message):
        if fraction > 0.1:
            raise KeyboardInterrupt

    reads = Counter()
    with parallel_config("threading", n_jobs=2), pytest.raises(KeyboardInterrupt):
        list(map_pages(first_bytes, counted_pages(200, reads), cancel))
    assert len(reads) < 60


def test_pages_are_cut_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed", reason="install the dask extra")
    cluster = distributed.LocalCluster(
        n_workers=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    pages = [page_of(PAGE.pixels, Layout(tuple(LINES[n : n + 3]))) for n in range(5)]
    with cluster, distributed.Client(cluster), parallel_config(backend="dask"):
        results = list(harvest(pages))
        assert any(worker.state.executed_count for worker in cluster.workers.values())
    assert [result.lines[0] for result in results] == LINES[:5]
    assert all(result.cuts for result in results)


def test_a_corpus_has_each_cut_with_its_place_layer_and_date():
    lines = (replace(LINES[0], layer="heading"), *LINES[1:])
    result = harvest_page(page_of(PAGE.pixels, Layout(lines)))
    corpus = harvest_corpus([result], {"A/f1r.png": {"hand": "Anna", "date": "s. xii"}})
    assert corpus.labels.tolist() == [cut.letter for cut in result.cuts]
    assert corpus.table.groupby("line")["layer"].first().tolist() == ["heading"] + ["main"] * 9
    assert corpus.table.loc[5, ["hand", "date_from", "x"]].tolist() == [
        "Anna",
        1101,
        result.cuts[5].box.x,
    ]
    assert corpus.crop(5) is result.cuts[5].crop
    assert len(harvest_corpus([])) == 0


@pytest.mark.parametrize("blacked_out", [False, True])
def test_pictures_of_single_lines_are_cut_as_well_as_their_page(blacked_out):
    boxes = [Box(*map(int, line.box)) for line in PAGE.lines]
    pictures = [piece(PAGE.pixels, box) for box in boxes]
    for picture in pictures * blacked_out:
        picture[:4, :90] = picture[-3:, -200:] = 0
    texts = [*(line.text for line in LINES[:9]), LINES[2].text]
    pages = [page_of(p, text=t, name=t) for p, t in zip(pictures, texts, strict=True)]
    *results, wrong = harvest(pages)
    for number, (result, box) in enumerate(zip(results, boxes, strict=False), 1):
        clean = [cut for cut in clean_cuts() if cut.line == number]
        assert recovered(clean, result.cuts, np.array([[1, 0, -box.x], [0, 1, -box.y]])) > 0.9
        cut = result.cuts[0]
        assert np.array_equal(cut.crop, masked(piece(pictures[number - 1], cut.box), cut.mask))
    assert wrong.skipped
    assert all(cut.doubtful for cut in wrong.cuts)
