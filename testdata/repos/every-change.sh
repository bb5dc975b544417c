# Two commits, between which a file changes in each way that Git knows.
submodule() { git update-index --add --cacheinfo "160000,$(echo "$2" | git hash-object --stdin),$1"; }
odd_names() {
	for name in 'with space' '-dash' 'quo"te' 'back\slash' 'tab	name' '日本語' "$(printf 'new\nline')" "$(printf 'latin\351')"; do
		echo "$1" >"./$name"
	done
}

mkdir folder-then-file deep deep/er
seq 1 40 >edited
printf 'a\r\nb\r\n' >crlf
printf 'no newline' >gains-newline
echo newline >loses-newline
printf '\000one' >binary
printf '\000gone' >binary-deleted
echo text >turns-binary
echo script >mode-only
echo script >mode-and-text
echo target >file-then-link
echo file >file-then-folder
echo file >file-then-folder.txt
echo file >file-then-submodule
echo inside >folder-then-file/a
echo moving >deep/er/moved
echo bye >deleted
: >empty-deleted
ln -s edited link
odd_names old
git add --all
submodule submodule one
git commit --quiet --message=before

rm -r binary-deleted deleted empty-deleted file-then-link file-then-folder file-then-submodule folder-then-file link
seq 1 40 | sed 's/^5$/five/; /^30$/d' >edited
printf 'a\r\nc\r\n' >crlf
echo 'no newline' >gains-newline
printf newline >loses-newline
printf '\000two' >binary
printf '\000new' >binary-added
printf '\000' >turns-binary
echo more >>mode-and-text
chmod +x mode-only mode-and-text
ln -s edited file-then-link
mkdir file-then-folder
echo inside >file-then-folder/a
echo file >folder-then-file
mv deep/er/moved moved
: >empty-added
ln -s crlf link
odd_names new
git add --all
submodule submodule two
submodule file-then-submodule three
git commit --quiet --message=after
