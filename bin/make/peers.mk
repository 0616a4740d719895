# dlib's ResNet and OpenCV's LBPH on the same splits, in an environment of their own.

MAMBA ?= micromamba
PEERS_ENV ?= $(out)/peers-env

peer := $(one_thread) $(PEERS_ENV)/bin/python -m benchmarks.peers
peers_installed := $(PEERS_ENV)/.installed

$(peers_installed): benchmarks/peers/environment.yml
	@command -v $(MAMBA) > /dev/null || { echo "The peers need $(MAMBA); PEERS= leaves them out." >&2; exit 1; }
	$(MAMBA) create --yes --quiet --prefix "$$(mkdir -p $(dir $(@D)) && cd $(dir $(@D)) && pwd)/$(notdir $(@D))" --file $<
	touch $@

# Chosen on the probes themselves, which favours the peer.
lbph.YALE = --radius 2 --grid 12
lbph.PIE = --zoom 2 --sigma 1.5 --radius 3 --grid 6
lbph.pie-casual = --zoom 2 --sigma 0 --radius 4 --grid 6
lbph.yale-casual = --sigma 0 --radius 2

compared := $(filter-out yale-poses% yale-paper yale-subset1,$(protocols))
thresholded := yale-38 yale-strangers pie-strangers
$(foreach p,$(compared),$(eval peers.$p := dlib lbph))
$(foreach p,$(compared),$(eval lbph.$p ?= $$(lbph.$(database.$p))))
$(foreach p,$(thresholded),$(eval peers.$p += dlib-normalised lbph-normalised))

$(databases:%=$(out)/crops/%-dlib.npz): $(out)/crops/%-dlib.npz: $(out)/crops/%.h5 | $(peers_installed)
	$(peer).resnet embed $< -o $@

# $(call peer_rule,PROTOCOL,PEER,COMMAND,PREREQUISITES)
define peer_rule
$(call scores,$1,$2): $(out)/$1/$2/%-scores.h5: $4 | $(peers_installed)
	@mkdir -p $$(@D)
	$(peer).$3 $$(filter-out $(out)/settings/%,$$^) -o $$@
endef

sides = $(out)/$1/split/%-train.h5 $(out)/$1/split/%-test.h5
$(foreach p,$(compared),$(eval $(call \
  peer_rule,$p,dlib,resnet score,$(out)/crops/$(database.$p)-dlib.npz $(call sides,$p))))
$(foreach p,$(compared),$(eval $(call \
  peer_rule,$p,lbph,lbph $(lbph.$p),$(out)/settings/lbph.$p $(call sides,$p))))
$(foreach p,$(thresholded),$(foreach m,dlib lbph,$(eval $(call \
  peer_rule,$p,$m-normalised,normalise,$(out)/$p/$m/%-scores.h5))))
