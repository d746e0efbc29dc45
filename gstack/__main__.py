"""Where the program starts. Hosts run `gstack hook` on every prompt and read, so it does not wait for click."""

import sys


def main() -> None:
    from gstack import hooks

    if hooks.is_called(sys.argv[1:]):
        from gstack.hooks import process

        sys.exit(process.main(sys.argv[2:]))

    from gstack import cli

    cli.main()


if __name__ == "__main__":
    main()
