"""A version: one team exactly as it was when it ran."""

from dataclasses import dataclass, field

from secondchair.versions.manifest import Manifest, file_entries


@dataclass(frozen=True, kw_only=True)
class Version:
    id: str
    team: str
    manifest: Manifest
    learn_from: float
    """The share of tickets that it takes as precedents; 0 for most teams."""
    uses_text_model: bool = False
    """Whether it decides by what was learned from the practice tickets."""
    stored: bool = False
    """Whether it has ever run."""
    files: dict[str, str] = field(default_factory=dict)
    """The path and hash of each of its own files."""
    late_files: dict[str, str] = field(default_factory=dict)
    """Those of them that it reads only while deciding a ticket, which were learned by watching it run."""

    @property
    def whole_manifest(self) -> Manifest:
        return self.manifest | file_entries(self.late_files)
