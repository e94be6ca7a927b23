"""An audit on disk: audit.json, and the witnesses and certificates that it names."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from verify.claims.results import Certificate, Finding, Record, Result, Results, Witness
from verify.errors import UsageError
from verify.store.files import parsed, read_json, validated, write_json

AUDIT = "audit.json"
_WitnessPath = Annotated[str, Field(pattern=r"^witnesses/[^/]+\.json$")] | None
_ProofPath = Annotated[str, Field(pattern=r"^proofs/[^/]+\.json$")] | None
# The fields of a result that have files of their own. No id has an underscore, so names cannot clash.
FILES = {
    "witness": "witnesses/{}.json",
    "control_witness": "witnesses/{}_control.json",
    "certificate": "proofs/{}.json",
}


class _SavedResult(Finding):
    witness: _WitnessPath = None
    control_witness: _WitnessPath = None
    certificate: _ProofPath = None

    def paths(self) -> dict[str, str]:
        return {field: getattr(self, field) for field in FILES if getattr(self, field)}


class _SavedAudit(Record):
    seed: int
    profile: str
    alpha: float
    versions: dict[str, str]
    claims: list[_SavedResult]


def witness_path(witness: Witness) -> str:
    """Relative to the audit's folder. Its page has the same name, with .md."""
    return FILES["control_witness" if witness.control else "witness"].format(witness.claim)


def save(audit: Results, folder: Path) -> None:
    """Write audit.json and the files that it names, and remove those of the audit that this one replaces."""
    outdated = set()
    with contextlib.suppress(UsageError):
        outdated = {path for entry in _read(folder / AUDIT).claims for path in entry.paths().values()}
    entries = [result.model_dump(exclude=set(FILES)) | _save_files(result, folder) for result in audit]
    header = {"seed": audit.seed, "profile": audit.profile, "alpha": audit.alpha, "versions": audit.versions}
    write_json(folder / AUDIT, "audit", header | {"claims": entries})
    for path in outdated - {entry[field] for entry in entries for field in FILES}:
        (folder / path).unlink(missing_ok=True)
        if path.startswith("witnesses/"):
            (folder / path).with_suffix(".md").unlink(missing_ok=True)


def _save_files(result: Result, folder: Path) -> dict[str, str | None]:
    paths: dict[str, str | None] = dict.fromkeys(FILES)
    for field in ("witness", "control_witness"):
        if witness := getattr(result, field):
            paths[field] = path = witness_path(witness)
            fields = witness.model_dump()
            home = os.path.relpath(Path(witness.origin.folder).resolve(), (folder / "witnesses").resolve())
            write_json(folder / path, "witness", fields | {"origin": fields["origin"] | {"folder": home}})
    if result.certificate:
        paths["certificate"] = path = FILES["certificate"].format(result.id)
        write_json(folder / path, "proof", dict(result.certificate))
    return paths


def load(path: Path) -> Results:
    """Read an audit.json. A file that it names is left out if it is absent, and refused if it is damaged."""
    saved, results = _read(path), []
    for entry in saved.claims:
        files = {field: path.parent / name for field, name in entry.paths().items()}
        parts = {field: _READERS[field](file) for field, file in files.items() if file.exists()}
        results.append(Result.model_validate(entry.model_dump(exclude=set(FILES)) | parts))
    return Results(tuple(results), saved.seed, saved.profile, saved.alpha, saved.versions)


def load_witness(path: Path) -> Witness:
    return _placed(read_json(path, "witness", Witness), path)


def load_certificate(path: Path) -> Certificate:
    return read_json(path, "proof", Certificate)


_READERS = {"witness": load_witness, "control_witness": load_witness, "certificate": load_certificate}


def load_either(path: Path) -> Witness | Certificate:
    """A witness or a certificate, whichever the file holds."""
    fields = parsed(path)
    if isinstance(fields, dict) and ("proof" in fields or fields.get("content") == "proof"):
        return validated(path, fields, "proof", Certificate)
    return _placed(validated(path, fields, "witness", Witness), path)


def _placed(witness: Witness, path: Path) -> Witness:
    """With its origin's folder absolute, so that the witness does not depend on where its file was."""
    folder = os.path.normpath(path.resolve().parent / witness.origin.folder)
    return witness.model_copy(update={"origin": witness.origin.model_copy(update={"folder": folder})})


def audit_file(path: str | os.PathLike[str]) -> Path:
    return Path(path, AUDIT) if os.path.isdir(path) else Path(path)


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Two audits that share a folder write in turn, so that it holds the whole of one of them."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _read(path: Path) -> _SavedAudit:
    return read_json(path, "audit", _SavedAudit)
