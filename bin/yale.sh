#!/bin/sh
# Lee et al.'s Experiment 3: ten people, one photograph each, and a BIM of the other people.
# `make yale` adds the other rows of Table 2. The protocol is that of `facesub split`.
#
# usage: bin/yale.sh CROPPEDYALE-FOLDER OUTPUT-FOLDER [BASES]
set -eu
yale=${1:?name the CroppedYale folder} out=${2:?name an output folder}
mkdir -p "$out"

facesub crop "$yale" -o "$out/faces.h5"
cd "$out"
facesub split faces.h5 --protocol yale-paper --train train.h5 --test test.h5 --background others.h5

facesub build-bim others.h5 -o bim.h5
facesub fit-single train.h5 --bim bim.h5 --published --bases "${3:-30}" -o gallery.h5

facesub recognize gallery.h5 test.h5 -o scores.h5 > matches.txt
facesub evaluate scores.h5
