-- Format 2 folds events by other rules. SQL cannot apply them, so package store does, in the same transaction.
SELECT 1;
