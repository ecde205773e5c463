"""The `inkdigit` command: finds the subcommand, and turns errors into one line and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from inkdigit.cli import adapt, completion, cover, evaluate, form, predict, read, serve, show, suggest, sweep, train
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
for command in (*READING, *TRAINING, completion.completion):
    app.command(command)


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if all went well, 1 if some input failed, 2 for a wrong call, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may hold what the terminal cannot show
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        warnings.filterwarnings("ignore", module="PIL")  # of large pictures and odd tags, neither of which matters
        try:
            status = int(app(arguments, exit_on_error=False, print_error=False) or 0)
            sys.stdout.flush()
        except (CycloptsError, InkdigitError) as error:
            say(str(error))
            return 2 if isinstance(error, CycloptsError | UsageError) else 1
        except KeyboardInterrupt:
            return 130
        except MemoryError:
            say("not enough memory; use less data at a time, or fewer --jobs")
            return 1
        except OSError as error:  # files are named where they are opened, so this is standard output
            if not isinstance(error, BrokenPipeError):  # as under `| head`
                say(f"{error.filename or 'standard output'}: {(error.strerror or str(error)).lower()}")
            # Python would complain again while closing the stream.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
    return status
