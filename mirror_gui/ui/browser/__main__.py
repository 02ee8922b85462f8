from mirror_gui.ui.browser.helper import main

main()
