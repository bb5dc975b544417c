# A small project with one commit and an ignored build folder.
mkdir -p src docs build
printf '# Project\n' >README.md
printf 'build/\n*.log\n' >.gitignore
printf 'package main\n\nfunc main() {\n\tgreet()\n}\n' >src/main.go
printf 'package main\n\nfunc greet() {\n\tprintln("hello")\n}\n' >src/greet.go
seq 1 60 | sed 's/^/line /' >docs/guide.txt
printf 'output\n' >build/out.bin
git add --all
git commit --quiet --message=first
