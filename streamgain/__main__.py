from streamgain._cli import main

main()
