"""The commands that environments add. No environment is loaded for any other command."""

from functools import cache
from typing import Any, NamedTuple

import typer
from typer.core import TyperGroup
from typer.main import get_group

from envcore import registry
from envcore.cli.arguments import CollectionName, Encoding, Files
from envcore.cli.output import JsonFlag, OutputPath, finish_import, progress_bar, write_lines
from envcore.core.contract.task_file import holds_tasks
from envcore.core.errors import InvalidInputError
from envcore.formats.inputs.sources import sources_at


class Groups(NamedTuple):
    top: typer.Typer
    imports: typer.Typer
    exports: typer.Typer


class WithPlugins(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            self.list_commands(ctx)
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: Any) -> list[str]:
        groups = _added()
        group = {"import": groups.imports, "export": groups.exports}.get(
            self.name or "", groups.top
        )
        for name, command in get_group(group).commands.items():
            self.commands.setdefault(name, command)
        return super().list_commands(ctx)


@cache
def _added() -> Groups:
    groups = Groups(*(typer.Typer(rich_markup_mode=None) for _ in Groups._fields))
    for env in (*registry.environments(), registry.environment(registry.REMOTE)):
        if add_commands := registry.part(env.name, "commands"):
            add_commands(groups)
        if env.file_format:
            _add_file_commands(groups, env.name)
    return groups


def _add_file_commands(groups: Groups, env: str) -> None:
    @groups.imports.command(env, help=f"Import files into a {env} collection.")
    def import_files(
        files: Files, name: CollectionName, encoding: Encoding = None, as_json: JsonFlag = False
    ) -> None:
        from envcore.formats.inputs.importing import import_items, reader_for
        from envcore.store.store import Store

        reader = reader_for(registry.file_format(env), encoding)
        with progress_bar("Importing") as progress:
            report = import_items(Store(), env, name, sources_at(files), reader, progress)
        finish_import(report, as_json=as_json)

    @groups.exports.command(env, help=f"Write a {env} collection as one file.")
    def export_file(name: str, output: OutputPath = None) -> None:
        from envcore.store.store import Store

        if holds_tasks(collection := Store().collections.get(env, name)):
            raise InvalidInputError("It holds tasks. Write one with: export task --collection NAME")
        write_lines([registry.file_format(env).write(collection)], output)
