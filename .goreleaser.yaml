# make release builds all of this into bin/dist/, and publishes nothing.
version: 2
project_name: baton
dist: bin/dist

before:
  hooks:
    - go run ./internal/dev/manual bin/manual

builds:
  - &build
    id: amd64
    main: ./cmd/baton
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/baton/baton/internal/sys/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: arm64
    goarch: [arm64]
    # The tests leave these out, since each system and processor takes a minute to compile.
    skip: '{{ isEnvSet "ONLY_AMD64" }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - { src: bin/manual/man/*, dst: man, strip_parent: true }
      - { src: bin/manual/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: Hands a task from one AI agent to the next
    homepage: https://github.com/baton/baton
    maintainer: The baton authors
    license: Apache-2.0
    dependencies: [git]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/baton/copyright }
      - { src: bin/manual/man/*.1, dst: /usr/share/man/man1/ }
      - { src: bin/manual/completions/baton.bash, dst: /usr/share/bash-completion/completions/baton }
      - { src: bin/manual/completions/baton.fish, dst: /usr/share/fish/vendor_completions.d/baton.fish }
      - { src: bin/manual/completions/_baton, dst: /usr/share/zsh/vendor-completions/_baton, packager: deb }
      - { src: bin/manual/completions/_baton, dst: /usr/share/zsh/site-functions/_baton, packager: rpm }

homebrew_casks:
  - description: Hands a task from one AI agent to the next
    homepage: https://github.com/baton/baton
    repository: { owner: baton, name: homebrew-tap }
    skip_upload: true
    binary: baton
    manpages: [man/baton.1]
    completions: { bash: completions/baton.bash, zsh: completions/_baton, fish: completions/baton.fish }
    hooks:
      post:
        # macOS refuses a binary that is in quarantine and is not notarised.
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "#{staged_path}/baton"] if OS.mac?

checksum:
  name_template: checksums.txt

release:
  github: { owner: baton, name: baton }
