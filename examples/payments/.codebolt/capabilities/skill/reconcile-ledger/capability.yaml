name: reconcile-ledger
type: skill
version: 1.1.0
description: Compares one day of the ledger with the bank's statement, and lists the entries that differ.
author: Payments team
tags: [finance]
inputs:
  - name: day
    type: string
    description: The day to compare, as YYYY-MM-DD.
    required: true
  - name: tolerance
    type: number
    description: The largest difference, in cents, that still counts as a match.
    default: 0
outputs:
  - name: mismatches
    type: array
    description: The entries that differ, with both amounts.
