"""The ways to run a download, and the ways to only read one."""

import pytest

from catalog_gen.parse.audit.network import piped_downloads

FETCHES = ["curl -fsSL https://example.com/i.sh", 'wget -qO- "https://example.com/i.sh"']
RUN = """\
eval `GET`
sh -c "`GET`"
bash -lc "$( GET )"
python3 -c "$(GET)"
node -e "$(GET)"
perl -e "$(GET)"
/usr/bin/ruby -e "$(GET)"
php -r "$(GET)"
. <(GET)
python3 <(GET)
bash < <(GET)
bash <<< "$(GET)"
GET | python3
GET | python3 - --version 1.2
GET | php -- --quiet
GET | sudo -u root -E perl
GET | tee log | base64 -d | /usr/bin/env bash -e
GET | bash -s stable.1
GET | pwsh -Command -
GET | source /dev/stdin
Run GET | sh to install it.
GET > /tmp/x && chmod +x /tmp/x && sudo /tmp/x
GET -o x.py; python3 x.py
GET && bash ./i.sh""".splitlines()
READ = """\
GET | python -m json.tool
GET | python3 -c 'import json'
GET | python3 -u parse.py
GET | node -e "parse()"
GET | perl -ne 'print'
GET | bash -c 'cat'
GET | node-gyp
x=$(GET)
echo `GET`
diff <(GET) a
python3 parse.py "$(GET)"
GET -o a.json && python3 parse.py a.json
GET -o x.sh && less x.sh
Use bash `GET` to fetch it.""".splitlines()


@pytest.mark.parametrize("form", RUN + READ)
def test_only_a_download_that_is_run_is_reported(form):
    for fetch in FETCHES:
        assert len(piped_downloads(form.replace("GET", fetch))) == (form in RUN)
