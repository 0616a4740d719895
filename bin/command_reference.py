"""Print docs/commands.md, from each command's --help."""

import click

from facesub.cli import COMMANDS, facesub

WIDTH = 96


def help_of(command: click.Command, name: str, parent: click.Context | None = None) -> str:
    settings = command.context_settings
    context = click.Context(command, parent, name, terminal_width=WIDTH, **settings)
    return f"```text\n{command.get_help(context)}\n```"


root = click.Context(facesub, info_name="facesub", **facesub.context_settings)
print("# Commands\n\nThis page is made from `--help` by `python bin/command_reference.py`.\n")
print(help_of(facesub, "facesub"))
for name in COMMANDS:
    print(f"\n## {name}\n\n{help_of(facesub.get_command(root, name), name, root)}")
