"""`inkdigit completion`."""

from typing import Literal


def completion(shell: Literal["bash", "zsh", "fish"], /) -> int:
    """Print the script that makes Tab complete commands and options.

    Parameters
    ----------
    shell
        For bash, add this line to ~/.bashrc: eval "$(inkdigit completion bash)"
    """
    from inkdigit.cli.main import app

    print(app.generate_completion(shell=shell))
    return 0
