from edurouter_jupyter.cli import main

main(prog_name="edurouter")
