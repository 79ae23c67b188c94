"""`python -m streamgain` runs the command line."""

from streamgain._cli import main

main()
