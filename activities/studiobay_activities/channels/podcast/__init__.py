"""A podcast: an RSS feed and its episodes, in a folder or on S3."""
