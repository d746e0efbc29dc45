"""Carrying a folder of forked skills to a newer version of the repository that they came from.

repository, history, versions   what upstream had, and when
discover, banner, base, record  which local files are forks, and of which text
carry, fork, upgrade            the merge of one file, of one fork, and of the folder; nothing is written
journal                         writing it, with a way back
steps, report                   what is left for the user to do
"""
