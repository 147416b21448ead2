"""`vllm serve`, with latent feedback. Its own parser reads the options, so that no spelling gets past the check."""

import sys

from vllm.entrypoints.cli.serve import ServeSubcommand  # pyright: ignore[reportMissingImports]
from vllm.entrypoints.serve.utils.api_utils import cli_env_setup  # pyright: ignore[reportMissingImports]
from vllm.utils.argparse_utils import FlexibleArgumentParser  # pyright: ignore[reportMissingImports]

from .options import NEEDED, objections

if __name__ == "__main__":
    cli_env_setup()
    parser, command = FlexibleArgumentParser(), ServeSubcommand()
    command.subparser_init(parser.add_subparsers(dest="subparser"))
    given = parser.parse_args(["serve", *sys.argv[1:]])
    if found := list(objections(given)):
        sys.exit("\n".join(found))
    vars(given).update(NEEDED)
    command.validate(given)
    command.cmd(given)
