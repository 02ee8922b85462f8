"""Publishing a test folder: a three-way comparison of test, production and what was last published."""
