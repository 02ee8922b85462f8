"""A copy in a bucket of Amazon S3 or a compatible store. Only `place` and `keys` do not load boto3."""
