"""`vllm serve`, with latent feedback. Its own parser reads the options, so that no spelling gets past the check."""

import ctypes
import os
import signal
import sys

from vllm.entrypoints.cli.serve import ServeSubcommand  # pyright: ignore[reportMissingImports]
from vllm.entrypoints.serve.utils.api_utils import cli_env_setup  # pyright: ignore[reportMissingImports]
from vllm.utils.argparse_utils import FlexibleArgumentParser  # pyright: ignore[reportMissingImports]

from .options import NEEDED, objections

_SIGNAL_ON_PARENTS_DEATH = 1  # Linux's PR_SET_PDEATHSIG

if __name__ == "__main__":
    if os.environ.get("WIRESIGHT_VLLM_TIED"):  # a chat that is killed outright must not leave its server on the GPU
        ctypes.CDLL(None).prctl(_SIGNAL_ON_PARENTS_DEATH, signal.SIGTERM)
    cli_env_setup()
    parser, command = FlexibleArgumentParser(), ServeSubcommand()
    command.subparser_init(parser.add_subparsers(dest="subparser"))
    given = parser.parse_args(["serve", *sys.argv[1:]])
    if found := list(objections(given)):
        sys.exit("\n".join(found))
    vars(given).update(NEEDED)
    command.validate(given)
    command.cmd(given)
