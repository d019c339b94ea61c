"""The commands that the email environment adds."""

from envcore.cli.groups import Groups
from envcore.envs.email.commands import files, label_sets, learning


def add_commands(groups: Groups) -> None:
    groups.imports.command("mail")(files.import_mail_files)
    groups.imports.command("labels")(files.import_label_files)
    groups.exports.command("mail")(files.export_mail_file)
    groups.top.command()(learning.train)
    groups.top.command()(learning.doubts)
    groups.top.add_typer(label_sets.app, name="label-set")
