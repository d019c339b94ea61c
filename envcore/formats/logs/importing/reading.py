"""The first half of an import: every file is read, and its episodes are set aside by run."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import IO

from envcore.core.contract.files import Problem
from envcore.core.data import Json, content_hash
from envcore.core.errors import InvalidInputError, NotFoundError, TooLargeError
from envcore.formats.inputs.archives import unpacked
from envcore.formats.inputs.report import Record, Report
from envcore.formats.inputs.sources import Source
from envcore.formats.inputs.spool import Spool
from envcore.formats.logs import episode_file, opentelemetry, trl
from envcore.formats.logs.common.limits import require_few_steps
from envcore.formats.logs.common.recording import Recording
from envcore.formats.logs.importing.files import records_in
from envcore.formats.logs.importing.imported_run import Entry, ImportedRun
from envcore.formats.logs.importing.known import UNKNOWN, describes_a_run, recording_of
from envcore.formats.logs.importing.traces import Traces

# Names that tools give to every run's file, so that its folder says more.
_USUAL_NAMES = ("results", "traces", "trajectory", "completions", "simulations")
_NO_GENAI = "A trace has no GenAI spans."


class LogReading:
    def __init__(self, spool: Spool, report: Report, encoding: str | None) -> None:
        self.ours: list[Entry] = []
        """Episodes in our own format, which name their runs themselves."""
        self.runs: dict[object, ImportedRun] = {}
        self._spool, self._report, self._encoding = spool, report, encoding
        self._descriptions: dict[PurePath, Json] = {}
        self._files_read, self._seen = 0, Counter[str]()

    def read(self, source: Source, on_record: Callable[[int], None]) -> None:
        """`on_record` is told how many of the file's bytes have been read."""
        with self._skipping(source.name, source), source.open() as stream:
            for found in unpacked(source, stream, of_logs=True):
                if isinstance(found, Problem):
                    self._report.skip(source.name, found)
                    continue
                member, inner = found[0].source, found[1]
                if found[0].where:
                    member = replace(
                        member, name=f"{source.name}/{member.name}", folder=source.name
                    )
                else:
                    member = replace(member, folder=source.folder)
                with self._skipping(member.name, member):
                    self._read_file(member, inner, lambda: on_record(stream.tell()))

    def _read_file(self, source: Source, stream: IO[bytes], on_record: Callable[[], None]) -> None:
        traces = Traces(self._spool)
        self._files_read, self._seen, is_empty = self._files_read + 1, Counter(), True
        for record in records_in(source, stream, self._encoding):
            is_empty = False
            if isinstance(record, Problem):
                self._report.skip(source.name, replace(record, failure=True))
                continue
            with self._skipping(source.name, source, record.where):
                if opentelemetry.is_span(record.fields):
                    traces.add(record.fields)
                else:
                    self._read_record(source, record)
            on_record()
        if is_empty:
            raise InvalidInputError("It holds no episodes.")
        for name, together in traces.by_episode().items():
            with self._skipping(source.name, source, where := f"trace {name}"):
                self._read_spans(source, where, traces.spans_of(together))

    def _read_record(self, source: Source, record: Record) -> None:
        folder = PurePath(source.name).parent
        if record.warning:
            self._report.warn(source.name, Problem(record.where, record.warning))
        if record.fields.get("format") == episode_file.FORMAT:
            place = self._spool.add(record.fields)
            self.ours.append(Entry("", place, source.name, record.where))
        elif describes_a_run(record.fields):
            self._descriptions[folder] = record.fields
        else:
            beside = self._descriptions.get(folder) or self._descriptions.get(folder.parent, {})
            recording = recording_of(record.fields, record.header or beside)
            is_whole_file = recording.format in ("ATIF", "episode log") or (
                recording.format == "tau2-bench" and not record.header
            )
            self._keep(source, record.where, record.fields, recording, is_whole_file=is_whole_file)

    def _read_spans(self, source: Source, where: str, spans: list[Json]) -> None:
        if recording := opentelemetry.read_spans(spans):
            self._keep(source, where, spans, recording, is_whole_file=False)
        else:
            self._report.skip(source.name, Problem(where, _NO_GENAI))

    def _keep(
        self, source: Source, where: str, raw: object, recording: Recording, *, is_whole_file: bool
    ) -> None:
        """A file is a run. A folder is, where a file holds one episode or one training step."""
        require_few_steps(len(recording.turns))
        path = PurePath(source.name)
        if trl.FILE_NAME.fullmatch(path.stem):
            path = path.parent if path.parent.name else PurePath("completions")
        elif is_whole_file and source.folder:
            path = PurePath(source.folder)
        name = path.parent.name if path.stem in _USUAL_NAMES and path.parent.name else path.stem
        # Two uploads may have one name.
        key = self._files_read if path == PurePath(source.name) else path
        run = self.runs.setdefault(key, ImportedRun(name))
        # Foreign ids are missing or not unique. The same log twice in one file is two episodes.
        self._seen[digest := content_hash(raw)] += 1
        episode_id = content_hash([digest, self._seen[digest]])[:32]
        run.add(Entry(episode_id, self._spool.add(recording), source.name, where), recording)

    @contextmanager
    def _skipping(self, name: str, source: Source, where: str | None = None) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            self._report.skip(name, Problem(where or "", "It is nested too deeply.", failure=True))
        except (InvalidInputError, NotFoundError, OSError, UnicodeError) as error:
            # A folder of logs may hold a README, or a tool's settings.
            is_foreign = source.in_folder and (where is None or str(error) == UNKNOWN)
            is_foreign &= not isinstance(error, TooLargeError)
            self._report.skip(name, Problem(where or "", str(error), failure=not is_foreign))
