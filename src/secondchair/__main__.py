from secondchair.cli.app import main

main()
