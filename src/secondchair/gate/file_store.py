"""The default store: files beside the permit, which any number of processes on one disk can share."""

import fcntl
import json
import os
import secrets
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import wraps
from itertools import batched
from pathlib import Path

lazy from filelock import FileLock, Timeout

from secondchair.gate import jsonl
from secondchair.gate.claims import Claim, claim_key, exact_key, of_unknown_end
from secondchair.gate.jsonl import FOR_THE_GROUP, LogEntry
from secondchair.gate.store import DailyUse, LogPage, Spend, Store, StoreError
from secondchair.hashing import digest

LOCK_SECONDS, STOP_LOCK_SECONDS = 30, 0.5
PAGE = 5000
CLAIMS, ROUTES = "claims", "routes"


def _as_store_error[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    @wraps(method)
    def guarded(*arguments: P.args, **options: P.kwargs) -> R:
        try:
            return method(*arguments, **options)
        except OSError as error:
            raise StoreError(f"{error.filename or 'A file'} cannot be used: {error.strerror}.") from None

    return guarded


class FileStore(Store):
    """Claims lie beside the permit and not in the route log, so whoever shares the permit shares them too."""

    def __init__(self, permit: Path, route_log: Path | None = None) -> None:
        self._permit, self._permit_log = permit, permit.with_name(f"{permit.stem}-log.jsonl")
        self._claims, self._open = permit.parent / CLAIMS, permit.parent / CLAIMS / "open"
        self._route_logs = list(dict.fromkeys(filter(None, [route_log, permit.parent / ROUTES])))
        """The first is written to. A `Gate` knows only the second."""
        self._marks = [marks for folder in self._route_logs if (marks := folder / "routed").is_dir()]
        """Where release 0.1.0 kept its claims."""
        self._writer = secrets.token_hex(6)

    @_as_store_error
    def permit(self) -> str | None:
        try:
            return self._permit.read_text("utf-8", "replace")
        except FileNotFoundError:
            return None

    @_as_store_error
    def permit_stamp(self) -> object:
        try:
            with self._permit.open("rb", buffering=0) as file:  # opening makes a network disk look again
                status = os.fstat(file.fileno())
                file.seek(max(0, status.st_size - 100))
                return status.st_ino, status.st_size, status.st_mtime_ns, file.read()  # which ends with its checksum
        except FileNotFoundError:
            return None

    @_as_store_error
    def swap_permit(self, old: str | None, new: str, entries: Sequence[LogEntry], *, is_stop: bool) -> bool:
        lock = FileLock(self._permit.with_suffix(".lock"))
        try:
            with suppress(*[Timeout] * is_stop):
                lock.acquire(STOP_LOCK_SECONDS if is_stop else LOCK_SECONDS)
            if self.permit() != old:
                return False
            (self._stop if is_stop else self._grant)(new, entries)
            return True
        finally:
            lock.release()

    def _grant(self, text: str, entries: Sequence[LogEntry]) -> None:
        """Logged first: no grant is in force that the log does not show."""
        _make_folder(self._open)
        for entry in entries:
            jsonl.append(self._permit_log, entry)
        self._write_permit(text)

    def _stop(self, text: str, entries: Sequence[LogEntry]) -> None:
        try:
            for entry in entries:
                jsonl.append(self._permit_log, entry)
            self._write_permit(text)
        except OSError:
            self._permit.unlink()  # even a full disk allows this, and it stops every slice
            raise

    def _write_permit(self, text: str) -> None:
        """A reader sees the old permit or the new one, never a part."""
        with tempfile.NamedTemporaryFile("w", dir=self._permit.parent, prefix=".permit-", delete=False) as draft:
            try:
                draft.write(text)
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).chmod(0o644)  # it holds no ticket; its folder decides who may read it
                Path(draft.name).replace(self._permit)
            finally:
                Path(draft.name).unlink(missing_ok=True)

    @_as_store_error
    def permit_log(self) -> list[LogEntry]:
        return [entry for _, entry in jsonl.read(self._permit_log) if entry] if self._permit_log.exists() else []

    @_as_store_error
    def find(self, ticket_id: str) -> Claim | None:
        try:
            return _last_state(_shelved(self._claims, claim_key(ticket_id))) or of_unknown_end(ticket_id)
        except FileNotFoundError:
            return self._marked(ticket_id)

    def _marked(self, ticket_id: str) -> Claim | None:
        paths = (_shelved(marks, key(ticket_id)) for marks in self._marks for key in (claim_key, exact_key))
        return of_unknown_end(ticket_id) if any(path.exists() for path in paths) else None

    @_as_store_error
    def claim(self, claim: Claim, entry: LogEntry, spend: Spend | None) -> Claim | bool:
        if earlier := self._marked(claim.ticket_id):
            return earlier
        path = _shelved(self._claims, claim.key)
        # One with actions is listed as unfinished first, so that no crash can leave it claimed and unlisted.
        first = self._listing(claim) if claim.is_unfinished else path
        try:
            _write_state(first, claim, os.O_CREAT | os.O_EXCL, durable=entry["execute"])
            if first != path:
                _in_folder(path, lambda: path.hardlink_to(first))
        except FileExistsError:
            self._listing(claim).unlink(missing_ok=True)
            return self.find(claim.ticket_id) or of_unknown_end(claim.ticket_id)
        if is_within := spend is None or self.spend(spend):
            self.log(entry)
        return is_within

    @_as_store_error
    def update(self, claim: Claim) -> None:
        path, listing = _shelved(self._claims, claim.key), self._listing(claim)
        if claim.is_unfinished and not listing.exists():
            _in_folder(listing, lambda: listing.hardlink_to(path))
        _write_state(path, claim, 0, durable=True)
        if not claim.is_unfinished:
            listing.unlink(missing_ok=True)

    def _listing(self, claim: Claim) -> Path:
        return self._open / f"{claim.key}-{claim.token}"

    @_as_store_error
    def unfinished(self) -> list[Claim]:
        keys = {path.name.partition("-")[0] for path in self._open.glob("*-*")}
        paths = (path for key in keys if (path := _shelved(self._claims, key)).exists())
        return [claim for claim in map(_last_state, paths) if claim and claim.is_unfinished]

    def claim_keys(self) -> Iterator[str]:
        return (path.name for folder in (self._claims, *self._marks) for path in folder.glob("??/*"))

    @_as_store_error
    def spend(self, spend: Spend) -> bool:
        path = self._use_file(spend.slice, spend.day)
        file = _in_folder(path, lambda: os.open(path, os.O_RDWR | os.O_CREAT, FOR_THE_GROUP))
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            executions, amount = _read_use(os.read(file, 64), path)
            if is_within := spend.limits.allow(executions + 1, amount + spend.amount):
                os.pwrite(file, json.dumps([executions + 1, amount + spend.amount]).encode().ljust(64), 0)
            return is_within
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may hold the descriptor too
            os.close(file)

    @_as_store_error
    def used(self, spend_key: str, day: date) -> DailyUse:
        return _read_use(path.read_bytes(), path) if (path := self._use_file(spend_key, day)).exists() else DailyUse()

    def _use_file(self, spend_key: str, day: date) -> Path:
        return self._claims / "used" / f"{day}-{digest(spend_key)}"

    @_as_store_error
    def log(self, entry: LogEntry) -> None:
        """Each process has a file of its own for each day."""
        path = self._route_logs[0] / f"{entry['at'][:10]}-{self._writer}{os.getpid():x}.jsonl"
        _in_folder(path, lambda: jsonl.append(path, entry, durable=False))

    def read_log(self, positions: Mapping[str, int]) -> Iterator[LogPage]:
        for file in self._log_files():
            for page in batched(jsonl.read(file, positions.get(file.name, 0)), PAGE, strict=False):
                yield LogPage(file.name, page[-1][0], [entry for _, entry in page if entry])

    @_as_store_error
    def erase(self, ticket_ids: Collection[str]) -> None:
        for file in self._log_files():
            jsonl.blank(file, lambda entry: entry.get("ticket_id") in ticket_ids)

    def _log_files(self) -> list[Path]:
        return [file for folder in self._route_logs for file in sorted(folder.glob("*.jsonl"))]


def _read_use(content: bytes, path: Path) -> DailyUse:
    try:
        executions, amount = json.loads(content or "[0, 0]")
    except ValueError:
        raise StoreError(f"{path} is damaged. Delete it to start that slice's day again.") from None
    return DailyUse(executions, amount)


def _shelved(folder: Path, key: str) -> Path:
    return folder.joinpath(key[:2], key)


def _last_state(path: Path) -> Claim | None:
    entries = [entry for _, entry in jsonl.read(path) if entry]
    return Claim.model_validate(entries[-1]) if entries else None


def _write_state(path: Path, claim: Claim, flags: int, *, durable: bool) -> None:
    file = _in_folder(path, lambda: os.open(path, os.O_WRONLY | os.O_APPEND | flags, FOR_THE_GROUP))
    try:
        os.write(file, f"\n{claim.model_dump_json()}\n".encode())
        if durable:
            os.fsync(file)
    finally:
        os.close(file)


def _in_folder[T](path: Path, create: Callable[[], T]) -> T:
    """Makes the folder only if it turns out to be missing."""
    try:
        return create()
    except FileNotFoundError:
        _make_folder(path.parent)
        return create()


def _make_folder(folder: Path) -> None:
    """For the whole group, whatever the umask: production and the scheduler may be two users."""
    if not folder.parent.is_dir():
        _make_folder(folder.parent)
    with suppress(FileExistsError):
        folder.mkdir()
        folder.chmod(0o2770)
