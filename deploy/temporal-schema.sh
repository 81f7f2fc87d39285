#!/bin/sh
# Brings Temporal's two databases up to the schema of this image. It is safe to run on every start.
set -eu

for store in temporal:temporal temporal_visibility:visibility; do
  sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u studiobay --db ${store%:*}"
  $sql setup-schema -v 0.0
  $sql update-schema -d "/etc/temporal/schema/postgresql/v12/${store#*:}/versioned"
done
