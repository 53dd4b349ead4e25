from headscope.marking import main

main()
