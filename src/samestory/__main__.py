from samestory.cli.main import main

main()
