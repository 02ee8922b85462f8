from mirror_gui.browser_helper.helper import main

main()
