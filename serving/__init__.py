"""Circuit-MLLM behind one interface, whether it runs on a server or in this process."""
