from bitintent.cli import main

main(prog_name="bitintent")
