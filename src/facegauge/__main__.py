from facegauge.cli.app import main

main()
