#!/bin/sh
# Hamm and Lee's experiment, one draw of it: five methods, their prediction and recognition errors.
# `make pie` runs every draw, in parallel. The protocols are those of `facesub split`.
#
# usage: bin/pie.sh PIE-FOLDER OUTPUT-FOLDER [pie-rough|pie-paper] [SEED]
set -eu
pie=${1:?name the PIE folder} out=${2:?name an output folder}
mkdir -p "$out"

facesub crop "$pie" -o "$out/faces.h5"
cd "$out"
facesub split faces.h5 --protocol "${3:-pie-rough}" --seed "${4:-0}" --train train.h5 --test test.h5

facesub learn-warped train.h5 --published -o warped.h5
for method in correlation eigenfaces eigenfaces-3 linear; do
    facesub learn-baseline train.h5 --method $method -o $method.h5
done

for method in correlation eigenfaces eigenfaces-3 linear warped; do
    facesub recognize $method.h5 test.h5 -o $method-scores.h5 > $method.txt
done
facesub evaluate ./*-scores.h5
