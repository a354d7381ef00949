"""One typed state for a view, written whole to the address. All else on a page follows from it.

    @dataclass(frozen=True)
    class Sheets:
        corpus: str | None = None                     # None: the page works the default out
        size: int = 16
        letter: str | None = depends_on("corpus")     # back to None when the corpus changes
        without: tuple[str, ...] = depends_on("corpus", default=())
        crop: int | None = depends_on("letter")

    view = View(Sheets)
    letter = view.choose(st.selectbox, "Letter", "letter", labels, default=commonest)
    view.choose_many(st.multiselect, "Leave out", "without", labels)
    view.enter(st.slider, "Size", "size", min_value=8, max_value=32)
    crop = view.among("crop", rows)                   # checked like the rest, with no control
    st.button("Next", on_click=view.set, kwargs={"crop": crop + 1})
    draw(view.state)                                  # a Sheets
    st.page_link("pages/date.py", query_params=view.link("corpus", "without"))

A field is a str, int, float or bool, or a tuple of one of these, and may be None. Its name is its
name in the address, less the underscore of a name such as `class_`.
An address may give an option by its label too. A value that is not on offer
gives way to the default, and the page says so. Give these controls no `key`, `bind` or
`on_change`, and leave `st.query_params` alone. Whatever the user does adds at most one step to the
browser's history (`assets/history.js`).
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from inspect import signature
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from pages.parts.runtime import address
from pages.parts.runtime.address import Control, Parameters, as_texts
from pages.parts.widgets.text import escape

Widget = Callable[..., Any]


def depends_on(*causes: str, default: Any = None) -> Any:
    """A field that goes back to its default whenever one of these earlier fields is changed."""
    return field(default=default, metadata={"causes": causes})


def carried(name: str) -> str | None:
    """The last value, on whatever page, of a field in `address.CARRIED`, such as the corpus."""
    return next(iter(address.current().carried.get(name, [])), None)


def change(**values: Any) -> None:
    """Change fields of the open view, from a part or a callback that was not handed the view."""
    tab = address.current()
    tab.change({name: as_texts(value) for name, value in values.items()})
    if tab.defaults:
        tab.write()


class View[S]:
    """The state of the page that is being drawn. Make one, before the page's first control."""

    def __init__(self, kind: type[S]) -> None:
        self._kind, self._types, self._tab = kind, get_type_hints(kind), address.current()
        declared = fields(kind)  # type: ignore[arg-type]
        self._defaults = {one.name: one.default for one in declared}
        self._tab.defaults = {name: as_texts(value) for name, value in self._defaults.items()}
        self._tab.causes = {one.name: one.metadata.get("causes", ()) for one in declared}
        self._tab.view = self
        self._tab.write()

    @property
    def state(self) -> S:
        """The state as it is now. A field is known to be on offer once its control is drawn."""
        return self._kind(**{name: self._value(name) for name in self._defaults})

    def set(self, **values: Any) -> None:
        """Change fields. From a callback the whole page follows; from the page, what is below."""
        change(**values)

    def settle(self, name: str, value: Any) -> None:
        """Record a value that the page has worked out. Unlike `set`, this resets no other field."""
        self._tab.parameters[name] = as_texts(value)
        if self._tab.whole() != self._tab.written[-1]:
            self._tab.write()

    def link(self, *names: str, **values: Any) -> Parameters:
        """These fields and values, as the `query_params` of a link to another page."""
        chosen = {name: self._tab.parameters[name] for name in names}
        chosen.update({name: as_texts(value) for name, value in values.items()})
        return {name: texts for name, texts in chosen.items() if texts}

    def among[T](
        self,
        name: str,
        options: Iterable[T],
        default: T | None = None,
        format_func: Callable[[T], str] = str,
        label: str = "",
    ) -> T:
        """A field, made one of the options: if need be the default, or failing that the first."""
        offered = list(options)
        wanted = self._asked(name)[-1:]
        found = _find(wanted, offered, format_func)
        usual = self._defaults[name] if default is None else default
        value = (found or [one for one in offered if one == usual] or offered)[0]
        if wanted and not found:
            self._refuse(label or name, wanted, format_func(value))
        self.settle(name, value)
        return value

    def choose[T](
        self,
        widget: Widget,
        label: str,
        name: str,
        options: Iterable[T],
        default: T | None = None,
        format_func: Callable[[T], str] = str,
        **more: Any,
    ) -> T:
        """Draw a selectbox, radio, select_slider, segmented_control or pills for a field."""
        offered = list(options)
        value = self.among(name, offered, default, format_func, label)
        takes = signature(widget).parameters
        if "index" in takes:
            more["index"] = offered.index(value)
        elif "default" in takes:
            more.update(default=_option(value), required=True)
        else:
            more["value"] = _option(value)
        self._draw_options(widget, label, name, offered, format_func, more)
        return value

    def choose_many[T](
        self,
        widget: Widget,
        label: str,
        name: str,
        options: Iterable[T],
        default: Iterable[T] = (),
        format_func: Callable[[T], str] = str,
        **more: Any,
    ) -> tuple[T, ...]:
        """Draw a multiselect for a tuple. `default` stands in while the field is None."""
        offered, wanted = list(options), self._asked(name)
        named = [text for text in wanted if text]
        found = _find(named, offered, format_func)[: more.get("max_selections")]
        value = tuple(found if found or (wanted and not named) else default)
        if unknown := [text for text in named if not _find([text], found, format_func)]:
            self._refuse(label, unknown, ", ".join(map(format_func, value)))
        self.settle(name, value)
        more["default"] = [_option(one) for one in value]
        self._draw_options(widget, label, name, offered, format_func, more)
        return value

    def enter(self, widget: Widget, label: str, name: str, default: Any = None, **more: Any) -> Any:
        """Draw a slider, number_input, toggle, checkbox or text_input for a field."""
        usual = self._defaults[name] if default is None else default
        wanted, low, high = self._asked(name), more.get("min_value"), more.get("max_value")
        try:
            value = _parse(wanted, self._types[name]) if wanted else usual
            if low is not None and value is not None:
                _check_range(value, low, math.inf if high is None else high)
        except ValueError:
            value = usual
            self._refuse(label, wanted, " to ".join(as_texts(value)))
        self.settle(name, value)
        widget(label, value=value, key=self._key(name, (label, low, high)), **more)
        return value

    def _asked(self, name: str) -> list[str]:
        self._tab.read_controls()  # a fragment runs without the frame, which reads them otherwise
        return self._tab.parameters[name]

    def _value(self, name: str) -> Any:
        try:
            return _parse(self._asked(name), self._types[name])
        except ValueError:
            return self._defaults[name]

    def _refuse(self, label: str, unknown: list[str], shown: str) -> None:
        instead = f" This shows “{shown}” instead." if shown else ""
        missing = f"{label[:1].upper()}{label[1:]}: there is no “{', '.join(unknown)[:200]}” here."
        self._tab.notify(escape(missing + instead))

    def _draw_options[T](
        self,
        widget: Widget,
        label: str,
        name: str,
        offered: list[T],
        format_func: Callable[[T], str],
        more: dict[str, Any],
    ) -> None:
        labels = {_option(one): format_func(one) for one in offered}
        texts = {_option(one): as_texts(one) for one in offered}
        key = self._key(name, (label, list(labels.items())), texts)
        widget(label, list(labels), format_func=lambda one: labels.get(one, one), key=key, **more)

    def _key(self, name: str, build: object, texts: Mapping[str, list[str]] | None = None) -> str:
        """A control is replaced, never corrected: what the old one still reports is then moot."""
        tab, shown = self._tab, self._tab.parameters[name]
        control = tab.controls.get(name)
        if control is None or (control.build, control.shown) != (build, shown):
            tab.controls_made += 1
            tab.controls[name] = Control(f"view-{name}-{tab.controls_made}", build, shown, texts)
        return tab.controls[name].key


@dataclass(frozen=True)
class _CorpusOnly:
    corpus: str | None = None
    query: str | None = None


def current() -> View[Any]:
    """The page's view, for a shared part. A page that has opened none keeps only its corpus."""
    return address.current().view or View(_CorpusOnly)


def _option(value: object) -> str:
    """What a widget is given in place of an option."""
    return "".join(as_texts(value))


def _find[T](texts: list[str], offered: list[T], format_func: Callable[[T], str]) -> list[T]:
    """The options that these texts name, by value or else by label."""
    known = {_option(one): one for one in offered}
    if not known.keys() >= set(texts):
        known = {format_func(one): one for one in offered} | known
    return list(dict.fromkeys(known[text] for text in texts if text in known))


def _parse(texts: list[str], kind: Any) -> Any:
    """The value of this type that the texts write. Raises ValueError if there is none."""
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
        if not texts:
            return None
    if get_origin(kind) is tuple:
        return tuple(_parse([text], get_args(kind)[0]) for text in texts if text)
    (text,) = texts[-1:]
    return bool(["false", "true"].index(text.lower())) if kind is bool else kind(text)


def _check_range(value: Any, low: float, high: float) -> None:
    numbers = value if isinstance(value, tuple) else (value,)
    if not (1 <= len(numbers) <= 2 and all(low <= number <= high for number in numbers)):
        raise ValueError(value)
