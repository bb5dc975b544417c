#!/bin/sh
# Shows task-delta with no key and no agent: shell commands play the agent in a scratch repository.
set -eu
PATH=$(cd "$(dirname "$1")" && pwd):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
cd "$scratch"

# Keep the user's hooks, signing and ignore rules out of the scratch repository.
# shellcheck disable=SC2046
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main

mkdir shop
cat >shop/cart.py <<'END'
"""A shopping cart."""


class Cart:
    def __init__(self):
        self.items = []

    def add(self, name, price, count=1):
        self.items.append((name, price, count))

    def total(self):
        return sum(price for name, price, count in self.items)
END
cat >shop/util.py <<'END'
def money(cents):
    return f"${cents / 100:.2f}"
END
cat >shop/receipt.py <<'END'
from shop.util import money


def receipt(cart):
    lines = [f"{count} x {name}" for name, price, count in cart.items]
    return "\n".join(lines + [money(cart.total())])
END
printf '# Shop\n\nA cart and its receipt.\n' >README.md
printf -- '- The total ignores quantities.\n- Add discount codes.\n' >TODO.md
git add --all
git -c user.name=Demo -c user.email=demo@example.com commit --quiet --message='Start the shop'

# task PROMPT runs the script on its standard input as one task.
task() {
	printf '\n> %s\n' "$1"
	# shellcheck disable=SC2016
	task-delta run --prompt "$1" -- sh -euc 'edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }
'"$(cat)" 2>&1
}

task 'The total ignores quantities. Fix it and add a test.' <<'END'
edit shop/cart.py 's/sum(price for/sum(price * count for/'
edit TODO.md '/quantities/d'
mkdir tests
cat >tests/test_cart.py <<'PY'
from shop.cart import Cart


def test_total_counts_every_item():
    cart = Cart()
    cart.add("tea", 350, count=2)
    assert cart.total() == 700
PY
END

task 'Give util.py a name that says what it holds.' <<'END'
mv shop/util.py shop/money.py
edit shop/receipt.py 's/shop.util/shop.money/'
END

task 'Add discount codes, and document them.' <<'END'
cat >shop/discounts.py <<'PY'
PERCENT_OFF = {"WELCOME": 10, "STAFF": 25}


def discounted(cents, code):
    """Return the price after a code. Unknown codes take nothing off."""
    return cents * (100 - PERCENT_OFF.get(code, 0)) // 100
PY
edit shop/receipt.py '1i\
from shop.discounts import discounted
s/def receipt(cart)/def receipt(cart, code=None)/
s/money(cart.total())/money(discounted(cart.total(), code))/'
printf '\nPass a code, such as `WELCOME`, to `receipt` for a discount.\n' >>README.md
rm TODO.md
END

echo
task-delta
