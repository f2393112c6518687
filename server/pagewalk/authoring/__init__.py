"""What an author needs on the page: a scenario of a machine's calls, and tests of a draft."""
