CARGO ?= cargo
PREFIX ?= $(HOME)/.local
PACKAGES := --package nqueens-bitboard --package nqueens-web
TARGET := $(or $(CARGO_TARGET_DIR),target)

# Loading shared libraries takes longer than solving a short file, so glibc is linked in where that is possible.
ifneq ($(and $(wildcard $(shell $(CC) -print-file-name=libc.a 2> /dev/null)),$(findstring linux-gnu,$(shell rustc -vV))),)
LINK ?= -C target-feature=+crt-static -C relocation-model=static
endif

.PHONY: all web test lint bench grade install clean

# Cargo knows what is out of date. `install` replaces the file even while it is running.
all:
	$(CARGO) rustc --release --locked --bin nqueens -- $(LINK)
	install -m 755 $(TARGET)/release/nqueens nqueens

web:
	@CARGO="$(CARGO)" web/build.sh nqueens.html

test:
	$(CARGO) test --locked $(PACKAGES) --config 'build.rustflags = ["--cfg", "without_benches"]' $(TESTS)

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked $(PACKAGES) --all-targets -- -D warnings
	$(CARGO) clippy --locked --no-default-features -- -D warnings
	RUSTDOCFLAGS='-D warnings' $(CARGO) doc --locked --no-deps
	python3 scripts/check_recursion.py

bench:
	$(CARGO) bench --locked

grade: all
	scripts/grade.sh

install: all
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/man/man1"
	install -m 755 nqueens "$(DESTDIR)$(PREFIX)/bin/nqueens"
	./nqueens man > "$(DESTDIR)$(PREFIX)/share/man/man1/nqueens.1"

clean:
	$(CARGO) clean
	rm -f nqueens nqueens.html
