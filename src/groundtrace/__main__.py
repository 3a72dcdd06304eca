from groundtrace.cli import main

main()
