#!/bin/sh
# Prints the canary's error rate once a minute, for ten minutes.
for minute in $(seq 10); do
  echo "minute $minute: $(lantern metric storefront checkout_errors --canary)"
  sleep 60
done
