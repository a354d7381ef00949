"""Work on pages as independent joblib jobs, with results in order and memory that stays level."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from multiprocessing import parent_process

import cv2
from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from tdcore.errors import InputError
from tdcore.folios.layout import Page
from tdcore.progress import Progress, silent

_MOST_WORKERS = 8  # unless `parallel_config` asks for more: each holds a decoded photograph
_FEWEST_FOR_PROCESSES = 4  # fewer pages are done before a process has started
_BATCH_JOBS, _BATCH_BYTES = 8, 64 * 1024**2  # for each worker
_PARTS = 40

_Group = tuple[list[Page], int]  # with their size in bytes


@dataclass(frozen=True)
class _Read[T]:
    """Stands in for one of a page's readers: gives what that gave, or fails as that failed."""

    value: T | None = None
    fault: str = ""

    def __call__(self) -> T:
        if self.value is None:
            raise InputError(self.fault)
        return self.value


def _read[T](reader: Callable[[], T]) -> _Read[T]:
    try:
        return _Read(reader())
    except (InputError, OSError) as error:
        return _Read(fault=str(error))


def _in_memory(page: Page) -> tuple[Page, int]:
    """The page with its files read, so that it can go to another process, and its size in bytes."""
    image = _read(page.read_image)
    layout, text = page.read_layout and _read(page.read_layout), page.read_text
    read = replace(page, read_image=image, read_layout=layout, read_text=text and _read(text))
    return read, len(image.value or b"")


def _groups(pages: Sequence[Page], is_part: Callable[[Page], bool]) -> Iterator[_Group]:
    group, size = list[Page](), 0
    for page, own_size in map(_in_memory, pages):
        joins = is_part(page)
        full = len(group) == _PARTS or size > _BATCH_BYTES // 8
        if group and (full or not joins or page.document != group[0].document):
            yield group, size
            group, size = [], 0
        group.append(page)
        size += own_size
        if not joins:
            yield group, size
            group, size = [], 0
    if group:
        yield group, size


def _job[T](work: Callable[[list[Page]], list[T]], pages: list[Page]) -> list[T]:
    if parent_process():  # each core has a worker of its own
        cv2.setNumThreads(1)
    return work(pages)


def map_pages[T](
    work: Callable[[list[Page]], list[T]],
    pages: Sequence[Page],
    progress: Progress = silent,
    is_part: Callable[[Page], bool] = lambda page: False,
) -> Iterator[tuple[Page, T]]:
    """Each page, in order, with what `work` makes of it. `parallel_config` says where it runs.

    A job has one page, or consecutive pages of a document of which each `is_part` of a page.
    A page's files are read once, in the calling thread, and the page that comes back holds them.
    Jobs go out in batches, since joblib does not wait for a slow caller, and each batch is read
    while the one before it is worked on.
    """
    if not pages:
        return
    progress(0.0, f"Cutting {pages[0].title}")
    workers = effective_n_jobs(get_active_backend()[1] or min(cpu_count(), _MOST_WORKERS))
    unread = _groups(pages, is_part)
    ahead: list[_Group] = []

    def read_ahead(count: int) -> None:
        for _ in range(min(count, _BATCH_JOBS * workers - len(ahead))):
            if sum(size for _, size in ahead) < _BATCH_BYTES * workers or len(ahead) < workers:
                ahead.extend(islice(unread, 1))

    read_ahead(2 * workers)
    jobs = len(ahead) + len(pages) - sum(len(group) for group, _ in ahead)
    parallel = Parallel(
        min(workers, jobs),
        return_as="generator",
        prefer="threads" if jobs < _FEWEST_FOR_PROCESSES else "processes",
        batch_size=1,
        pre_dispatch=workers + 1,
        max_nbytes=None,
    )
    done, stopped = 0, False
    # The products are small, and BLAS threads only get in their way.
    with threadpool_limits(1), parallel:
        while batch := [group for group, _ in ahead]:
            ahead.clear()
            wanted = takewhile(lambda _: not stopped, batch)  # noqa: B023 (set when the caller stops)
            results = parallel(delayed(_job)(work, group) for group in wanted)
            try:
                for group in batch:
                    read_ahead(_BATCH_JOBS // 2)
                    yield from zip(group, next(results), strict=True)
                    done += len(group)
                    if done < len(pages):
                        progress(done / len(pages), f"Cutting {pages[done].title}")
            finally:
                # Jobs under way are let finish: to abort them would kill the processes, which
                # other threads of a server may be using.
                stopped = True
                for _ in results:
                    pass
                stopped = False
