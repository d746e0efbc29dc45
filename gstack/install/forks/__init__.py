"""Carrying a folder of forked skills to a newer version of the repository that they came from.

upgrade                           the two use cases; start reading here
repository, history, versions,    what upstream had, and when
  lineage
discover, banner, record          which local files are forks, and what they say of their base
wording, fit, dating, base        which upstream texts a fork may have started from
plan, fork, fork_merge,           the plan for the folder, the choice of one fork's base, its merge,
  companions, carry, outcome      its other files, and one file; nothing is written
journal                           writing the plan, with a way back
missing, steps, report, prose     what happened, and what is left for the user to do
"""
