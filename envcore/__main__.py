from envcore.cli.main import main

main()
