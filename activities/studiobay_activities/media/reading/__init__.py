"""Where a user's file is first read. Everything else sees its picture and sound only as they leave here."""
