"""The `inkdigit` command: finds the subcommand, and turns errors into one line and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from inkdigit.cli import adapt, cover, evaluate, form, predict, read, serve, show, suggest, sweep, train
from inkdigit.cli.messages import say
from inkdigit.errors import InkdigitError, UsageError

app = App(
    name="inkdigit",
    help="Read handwritten numbers offline, and train small-image classifiers in seconds.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
READING = (read.read, form.form, cover.cover, serve.serve, adapt.adapt)
TRAINING = (train.train, evaluate.evaluate, predict.predict, sweep.sweep, suggest.suggest, show.show)
for command in (*READING, *TRAINING):
    app.command(command)


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if all went well, 1 if some input failed, 2 for a wrong call, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may hold what the terminal cannot show
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            status = int(app(arguments, exit_on_error=False, print_error=False) or 0)
            sys.stdout.flush()
        except (CycloptsError, InkdigitError) as error:
            say(str(error))
            return 2 if isinstance(error, CycloptsError | UsageError) else 1
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # as under `| head`; Python would complain again while closing the stream
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
    return status
