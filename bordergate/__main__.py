from bordergate.cli import main

main()
