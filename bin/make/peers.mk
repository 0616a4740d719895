# dlib's ResNet and OpenCV's LBPH on the same splits, in an environment of their own.

MAMBA ?= micromamba
PEERS_ENV ?= $(out)/peers-env

peer := OPENBLAS_NUM_THREADS=1 $(PEERS_ENV)/bin/python -m benchmarks.peers
peers_installed := $(PEERS_ENV)/.installed

.PHONY: peers-env
peers-env: $(peers_installed)

$(peers_installed): benchmarks/peers/environment.yml
	@command -v $(MAMBA) > /dev/null || { echo "The peers need $(MAMBA); PEERS= leaves them out." >&2; exit 1; }
	$(MAMBA) create --yes --quiet --prefix "$$(mkdir -p $(dir $(@D)) && cd $(dir $(@D)) && pwd)/$(notdir $(@D))" --file $<
	touch $@

# The best of about ten settings for each, chosen on the probes themselves.
lbph.YALE = --radius 2 --grid 12
lbph.PIE = --zoom 2 --sigma 1.5 --radius 3 --grid 6
lbph.pie-casual = --zoom 2 --sigma 0 --radius 4 --grid 6
lbph.yale-casual = --sigma 0 --radius 3

compared := $(filter-out pie-rough yale-poses yale-paper yale-subset1,$(protocols))
$(foreach p,$(compared),$(eval peers.$p := dlib lbph))
# Scores normalised across the gallery change thresholds, but not ranks.
$(foreach p,yale-38 yale-strangers pie-strangers,$(eval peers.$p += dlib-normalised))

$(databases:%=$(out)/crops/%-dlib.npz): $(out)/crops/%-dlib.npz: $(out)/crops/%.h5 | $(peers_installed)
	$(peer).resnet embed $< -o $@

# $(call peer_rule,PROTOCOL,PEER,COMMAND,PREREQUISITE)
define peer_rule
$(call scores,$1,$2): $(out)/$1/$2/%-scores.h5: \
		$4 $(out)/$1/split/%-train.h5 $(out)/$1/split/%-test.h5 | $(peers_installed)
	@mkdir -p $$(@D)
	$(peer).$3 $$(filter-out $(out)/settings/%,$$^) -o $$@
endef

embeddings = $(out)/crops/$(database.$1)-dlib.npz
$(foreach p,$(compared),$(eval $(call peer_rule,$p,dlib,resnet score,$(call embeddings,$p))))
$(foreach p,$(compared),$(eval $(call peer_rule,$p,dlib-normalised,resnet score --normalise,$(call embeddings,$p))))
$(foreach p,$(compared),$(eval lbph.$p ?= $(lbph.$(database.$p))))
$(foreach p,$(compared),$(eval $(call peer_rule,$p,lbph,lbph $(lbph.$p),$(out)/settings/lbph.$p)))
