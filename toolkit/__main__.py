from bitintent.cli.root import main

main(prog_name="bitintent")
