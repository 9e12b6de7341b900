import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from samestory.cli.main import app


def commands(command, *path):
    yield pytest.param(path, command, id=" ".join(path))
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, *path, name)


def help_of(*path):
    result = CliRunner().invoke(app, [*path, "--help"], catch_exceptions=False)
    assert result.exit_code == 0
    return " ".join(result.stdout.split())


@pytest.mark.parametrize(("path", "command"), list(commands(get_command(app))))
def test_help_names_every_option_and_no_python_type(path, command):
    shown = help_of(*path)
    assert not re.search(r"[<>]|\[\]|\[\[|\{[A-Z]|None", shown)
    options = [name for option in command.params for name in option.opts if name.startswith("-")]
    assert all(name in shown for name in [*options, *getattr(command, "commands", ())])


def test_help_shows_what_is_needed_the_choices_and_the_defaults():
    shown = help_of("stories")
    assert "stories [ID] --db FILE [OPTIONS]" in shown
    assert "--order size|outlets|growth|recent" in shown
    assert "--top N How many to print. Default: 15. --json Print" in help_of("review")


@pytest.mark.parametrize("width", [50, 80])
@pytest.mark.parametrize(("path", "command"), list(commands(get_command(app))))
def test_an_example_is_on_one_line(path, command, width):
    shown = CliRunner().invoke(app, [*path, "--help"], terminal_width=width).stdout
    assert re.findall("Example:.*", shown) == re.findall("Example:.*", command.help)
