# The chain crop > split > learn > recognize, for any protocol and method. `facesub split` says
# what each protocol is. Scores land in $(out)/PROTOCOL/METHOD/RUN-scores.h5.
#
# A crop.* or learn.* value may be changed here or on the command line, and only what it affects
# is made again:  make pie PIE=... learn.warped='learn-warped --published --bases 4'

# Each database, named by its variable, with its options for `facesub crop`.
databases := PIE YALE YALEFACES YALEFULL
crop.PIE =
crop.YALE =
crop.YALEFACES =
crop.YALEFULL = --size 40x40
render.RENDERED = --people 10 --rig yale --size 40x40 --noise 0.005

learn.correlation = learn-baseline --method correlation
learn.eigenfaces = learn-baseline --method eigenfaces
learn.eigenfaces-3 = learn-baseline --method eigenfaces-3
learn.tan-triggs = learn-baseline --method tan-triggs
learn.linear = learn-baseline --method linear
learn.linear-3 = learn-baseline --method linear --bases 3
learn.warped = learn-warped --published
learn.bim-9 = fit-single --published --bases 9
learn.bim-30 = fit-single --published --bases 30
learn.harmonics = fit-single --published --harmonics
learn.default = learn-warped
learn.default-single = fit-single

hamm_lee := correlation eigenfaces eigenfaces-3 linear warped

# What is learned also depends on the code that learns it.
mathematics := $(wildcard $(patsubst %,facesub/%/*.py, \
  recognition patches warped bilinear registration heads heads/builtin))

# A run is SEED or SEED.FOLD.
draws := $(shell seq 0 $$(($(DRAWS) - 1)))
folds = $(foreach seed,$1,$(seed).1 $(seed).2)

# $(call protocol,NAME,DATABASE,RUNS,METHODS[,background])
define protocol
protocols += $1
database.$1 := $2
runs.$1 := $3
methods.$1 := $4
background.$1 := $5
split.$1 ?= --protocol $1
endef

$(eval $(call protocol,pie-paper,PIE,$(draws),$(hamm_lee) default))
$(eval $(call protocol,pie-rough,PIE,$(draws),$(hamm_lee) default))
$(eval $(call protocol,yale-poses,YALEFULL,$(draws),$(hamm_lee) default))
$(eval $(call protocol,yale-poses-rendered,RENDERED,0,$(hamm_lee)))
$(eval $(call protocol,yale-paper,YALE,0,bim-30 bim-9 harmonics,background))
$(eval $(call protocol,yale-subset1,YALE,0,correlation eigenfaces linear-3))
$(eval $(call protocol,yale-38,YALE,0,default-single tan-triggs))
$(eval $(call protocol,yale-38-light-35,YALE,0,default-single))
$(eval $(call protocol,yale-38-light-70,YALE,0,default-single))
$(eval $(call protocol,yale-halves,YALE,$(call folds,0),default-single,background))
$(eval $(call protocol,yale-strangers,YALE,0,default-single))
$(eval $(call protocol,yale-casual,YALEFACES,0,default-single))
$(eval $(call protocol,pie-34,PIE,$(draws),default))
$(eval $(call protocol,pie-halves,PIE,$(call folds,$(draws)),default,background))
$(eval $(call protocol,pie-single,PIE,$(call folds,0),default-single,background))
$(eval $(call protocol,pie-strangers,PIE,$(draws),default))
$(eval $(call protocol,pie-casual,PIE,0,default))

split.yale-poses-rendered = --protocol yale-poses
split.yale-38-light-35 = --protocol yale-38 --enrol-light A+035E+15
split.yale-38-light-70 = --protocol yale-38 --enrol-light A-070E+00

# $(call scores,PROTOCOL,METHODS) and $(call galleries,PROTOCOL,METHODS)
scores = $(foreach method,$2,$(runs.$1:%=$(out)/$1/$(method)/%-scores.h5))
galleries = $(patsubst %-scores.h5,%-gallery.h5,$(call scores,$1,$2))

define crop_rule
files.$1 = $$(if $$(call exists,$$($1)),$$(call fingerprint,$$($1)),$$(error $1=... must name that database))
$(out)/crops/$1.h5: $(out)/settings/files.$1 $(out)/settings/crop.$1 | $(installed)
	@mkdir -p $$(@D)
	$(facesub) crop $$(call quote,$$($1)) $$(crop.$1) -o $$@
endef

$(out)/crops/RENDERED.h5: $(out)/settings/render.RENDERED $(filter facesub/heads/%,$(mathematics)) | $(installed)
	@mkdir -p $(@D)
	$(facesub) render $(render.RENDERED) -o $@

# $(call split_rule,PROTOCOL,FOLDER)
define split_rule
$2/%-train.h5 $2/%-test.h5 $(if $(background.$1),$2/%-background.h5): \
		$(out)/crops/$(database.$1).h5 $(out)/settings/split.$1
	@mkdir -p $2
	$(facesub) split $$< $$(split.$1) --seed $$(subst ., --fold ,$$*) \
	  --train $2/$$*-train.h5 --test $2/$$*-test.h5 $(if $(background.$1),--background $2/$$*-background.h5)
# Naming a file keeps Make from deleting it as an intermediate.
$2: $(out)/settings/split.$1 $(foreach side,train test $(background.$1),$(runs.$1:%=$2/%-$(side).h5))
endef

# $(call method_rule,PROTOCOL,METHOD,OPTION,FILE): the option passes the other people's faces.
define method_rule
$(call galleries,$1,$2): $(out)/$1/$2/%-gallery.h5: \
		$(out)/$1/split/%-train.h5 $4 $(out)/settings/learn.$2 $(mathematics)
	@mkdir -p $$(@D)
	$(facesub) $$(learn.$2) $$< $(if $4,$3 $$(word 2,$$^)) -o $$@
$(call scores,$1,$2): $(out)/$1/$2/%-scores.h5: $(out)/$1/$2/%-gallery.h5 $(out)/$1/split/%-test.h5
	$(facesub) recognize $$^ -o $$@ > /dev/null
endef

# Lee et al. learn from the other people through a BIM, and the default learns from them directly.
$(out)/yale-paper/%-bim.h5: $(out)/yale-paper/split/%-background.h5 $(mathematics)
	$(facesub) build-bim $< -o $@

other_people = $(if $(filter bim-%,$2),$(out)/$1/%-bim.h5,$(if \
  $(and $(background.$1),$(filter default%,$2)),$(out)/$1/split/%-background.h5))

$(foreach d,$(databases),$(eval $(call crop_rule,$d)))
$(foreach p,$(protocols),$(eval $(call split_rule,$p,$(out)/$p/split)))
$(foreach p,$(protocols),$(foreach m,$(methods.$p),$(eval $(call \
  method_rule,$p,$m,$(if $(filter bim-%,$m),--bim,--background),$(call other_people,$p,$m)))))
