#!/bin/sh
# Writes warnings.db. Run it in this folder, with the program of commit 1423aad as its argument.
set -e
coinbet() { "$program" "$@" --db "$db" >/dev/null; }
program=$1 db=$PWD/warnings.db
rm -f "$db"
coinbet compare ten_models.csv --columns m3,m7 --experiment picked
coinbet compare ten_models.csv --columns m3,m7 --experiment one-sided --side upper
coinbet compare ten_models.csv --columns m3,m7 --experiment planned --planned
coinbet compare ten_models.csv --columns m1,m2 --experiment "by hash" --hash-only
coinbet compare ten_models.csv --columns m1,m4 --experiment "stopped by hash" --hash-only --stop --shuffle 5
coinbet bound --empirical 0.1 --n 100 --kl 1 --delta 0.01 --experiment numbers
id() { "$program" runs list --db "$db" --experiment "$1" | awk 'NR == 2 { print $1 }'; }
coinbet combine "$(id picked)" "$(id numbers)" --experiment sum

cd "$(mktemp -d)"
mkdir secret-study
printf 'id,loss\npatient-17,0.1\npatient-17,0.3\npatient-18,1.0000001\npatient-19,0.2\nmean,0.4\n' >secret-study/repeats.csv
coinbet bound secret-study/repeats.csv --clip --hash-only --experiment leaky
printf 'loss,remark\n0.1,good\n0.3,fair\n0.2,poor\n' >"secret-study/clip moved.csv"
coinbet bound "secret-study/clip moved.csv" --hash-only --experiment "not clipped"
