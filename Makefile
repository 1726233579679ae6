CARGO ?= cargo
PREFIX ?= $(HOME)/.local
TARGET := $(or $(CARGO_TARGET_DIR),target)

.PHONY: all test lint bench grade install clean

# Cargo knows what is out of date. `install` replaces the file even while it is running.
all:
	$(CARGO) build --release --locked
	install -m 755 $(TARGET)/release/nqueens nqueens

test:
	$(CARGO) test --locked --config 'build.rustflags = ["--cfg", "without_benches"]' $(TESTS)

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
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
	rm -f nqueens
