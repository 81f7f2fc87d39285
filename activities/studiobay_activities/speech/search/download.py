"""The process that fetches the model. Apart from the worker, it can be given up on, and prints to no one's terminal.

It reads a repository's name from standard input, and writes a line once the hub has answered.
"""

import sys

NETWORK, TOKENIZER = FILES = ("onnx/model.onnx", "tokenizer.json")


def main() -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    repository = sys.stdin.read()
    try:
        get_hf_file_metadata(hf_hub_url(repository, NETWORK))  # Unlike a download, it does not try again and again.
        print("reached", flush=True)
        for name in FILES:
            hf_hub_download(repository, name)
    except Exception as error:  # The hub's errors have no base in common, and their text may hold a signed URL.
        sys.exit(type(error).__name__)


if __name__ == "__main__":
    main()
