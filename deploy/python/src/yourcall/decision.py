"""Results. States and sources are plain strings, since a newer server may send more of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from .errors import NotAnswered


@dataclass(frozen=True)
class Resolution:
    option: str | None
    options: tuple[str, ...]
    label: str | None
    custom: str | None
    note: str | None
    source: str
    by: str | None
    # For an `amendable` approval that was edited: the one version that is approved.
    amended: str | None = None

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            option=data.get("option"),
            options=tuple(data.get("options") or ()),
            label=data.get("label"),
            custom=data.get("custom"),
            note=data.get("note"),
            source=data["source"],
            by=data.get("by"),
            amended=data.get("amended"),
        )

    def __bool__(self) -> bool:
        raise TypeError("a rejection has a resolution too: test `decision.approved`, or compare with None")


@dataclass(frozen=True)
class Remark:
    by: str
    text: str
    from_asker: bool
    round: int


@dataclass(frozen=True)
class Decision:
    id: str
    kind: str
    state: str
    round: int
    question: str
    created_at: str
    approved: bool
    resolution: Resolution | None
    discussion: tuple[Remark, ...]
    # The run that this client waits in. An approval that several runs share names only its first in `raw`.
    run: str | None
    raw: Mapping[str, Any] = field(repr=False)

    @classmethod
    def from_json(cls, data: Mapping[str, Any], run: str | None = None) -> Self:
        resolution = data.get("resolution")
        return cls(
            id=data["id"],
            kind=data.get("kind", "choice"),
            state=data["state"],
            round=data["round"],
            question=data["question"],
            created_at=data["created_at"],
            approved=data.get("approved") is True and data["state"] == "resolved",
            resolution=None if resolution is None else Resolution.from_json(resolution),
            discussion=tuple(
                Remark(remark["by"], remark["text"], remark["from_asker"], remark["round"])
                for remark in data.get("discussion") or ()
            ),
            run=run,
            raw=data,
        )

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def answer(self) -> str:
        """A choice's label or custom text."""
        if self.kind == "approval":
            # The label "Reject" would be true in an `if`.
            raise TypeError(f"{self.id} is an approval: use `approved`")
        if self.state != "resolved" or self.resolution is None:
            raise NotAnswered(self)
        return self.resolution.label or self.resolution.custom or ""

    @property
    def note(self) -> str | None:
        return None if self.resolution is None else self.resolution.note

    @property
    def pending_question(self) -> str | None:
        """What people have asked in this round since the asker's last reply."""
        questions: list[str] = []
        for remark in self.discussion:
            if remark.from_asker:
                questions.clear()
            elif remark.round == self.round:
                questions.append(remark.text)
        return "\n".join(questions) if questions and self.is_open else None

    def __bool__(self) -> bool:
        if self.kind != "approval":
            raise TypeError(f"{self.id} is not an approval, so it is neither true nor false: use `answer`")
        return self.approved
